"""The style sheet, start and end of every page."""

from html import escape

from crfkit.data.markup import TEXT_STYLE

_PAGE_STYLE = """
:root{color-scheme:light dark;--ink:#1b2230;--soft:#5d6778;--line:#dfe3ea;--paper:#fff;--panel:#f5f7fa;
--accent:#2563c9;--warm:#c2410c}
@media(prefers-color-scheme:dark){:root{--ink:#e3e7ee;--soft:#9aa4b5;--line:#323a48;--paper:#14181f;--panel:#1c222c;
--accent:#6ea3f5;--warm:#f59a6a}}
body{font:16px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);max-width:62rem;margin:0 auto;
padding:2rem 1.25rem 4rem}
body>.crfkit{border-top:1px solid var(--line);margin:0;padding:.55em 0}
h1{font-size:1.45rem;margin:0 0 .3rem;overflow-wrap:anywhere}
h2{font-size:1.1rem;margin:2.6rem 0 .3rem}
p{color:var(--soft);margin:0 0 1rem;font-size:.9rem}
.figures,.charts{display:flex;flex-wrap:wrap;gap:.75rem;margin-top:1rem}
.figures div{flex:1 1 8rem;background:var(--panel);border-radius:.5rem;padding:.7rem 1rem;color:var(--soft)}
.figures b{display:block;font-size:1.7rem;color:var(--ink);font-variant-numeric:tabular-nums}
.figures .main b{color:var(--accent)}
.scroll{overflow:auto;max-height:44rem}
table{border-collapse:collapse;font-size:.9rem;font-variant-numeric:tabular-nums}
th,td{padding:.3rem .75rem;text-align:right;border-bottom:1px solid var(--line)}
thead th{color:var(--soft);font-weight:500;position:sticky;top:0;background:var(--paper)}
.name{text-align:left;overflow-wrap:break-word}
tbody th{font-weight:500}
.wide{width:100%}
td.rate{white-space:nowrap}
.rate i{display:inline-block;width:5rem;height:.4rem;margin-left:.6rem;border-radius:.2rem;vertical-align:.12em;
background:linear-gradient(90deg,var(--accent) var(--rate),var(--line) 0)}
.matrix td,.matrix thead th{text-align:center;min-width:2.4rem;padding:.35rem .5rem}
.matrix td{border:1px solid var(--line);background:hsl(18 90% 55%/var(--heat,0))}
.matrix td.right{background:hsl(215 80% 55%/.18)}
.charts svg{flex:1 1 20rem;max-width:31rem;font-size:12px;fill:var(--soft)}
.charts line{stroke:var(--line)}
.charts polyline{fill:none;stroke:var(--accent);stroke-width:2;stroke-linejoin:round}
.charts circle{fill:var(--accent)}
.charts .title{fill:var(--ink);font-weight:600;font-size:13px}
.mistake{display:grid;grid-template-columns:4.6rem minmax(0,1fr);align-items:baseline;padding:.6rem 0;
border-top:1px solid var(--line)}
.mistake>span{color:var(--soft);font-size:.8rem}
.mistake .crfkit{margin:0}
.mistake header{grid-column:1/-1;display:flex;flex-wrap:wrap;gap:0 .6rem;font-size:.85rem;color:var(--soft)}
.mistake header b{color:var(--warm)}
.mistake header span{margin-left:auto;overflow-wrap:anywhere}
@media(max-width:44rem){.rate i{display:none}th,td{padding:.3rem .4rem}}
"""

PAGE_END = "</body>\n</html>\n"


def page_start(title: str) -> str:
    return (
        '<!doctype html>\n<html>\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width,initial-scale=1">\n'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">\n"""
        f"<title>{escape(title)}</title>\n<style>{TEXT_STYLE}{_PAGE_STYLE}</style>\n</head>\n<body>\n"
        f"<h1>{escape(title)}</h1>\n"
    )

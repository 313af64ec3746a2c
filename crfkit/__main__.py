"""`python -m crfkit`, which is also how torchrun starts it."""

from crfkit.cli import main

if __name__ == "__main__":
    main(prog_name="crfkit")

"""Arithmetic, formatting and the methods of strings."""

import math

for a, b in [(7, 2), (-7, 2), (7, -2), (-7.5, 2), (6.0, -3), (True, 3)]:
    print(a // b, a % b, a / b, a**2, divmod(a, b), -a, abs(a))
print(2**62, 2**-2, (-1) ** 1001, 1 << 62, -9 >> 1, ~5, 6 & 3, 6 | 3, 6 ^ 3, True & False, pow(7, 99, 13))
print(-9223372036854775808, 2**53 + 1 > 2.0**53, 1 == 1.0 == True, {1: "a"}[1.0], 0.1 + 0.2)
print(1e16, 1e15, 1e-4, 1e-5, -0.0, 5e-324, 1.7976931348623157e308, float("-inf"), float("nan"))
print(round(2.5), round(3.5), round(2.675, 2), round(1250, -2), round(-1350, -2), round(1234.5, -1))
print(int(-2.9), int(" -1_000 "), int("ff", 16), int("0b101", 0), float("1_0.5e1"), hex(-255), bin(5))
print(math.sqrt(2), math.floor(-1.5), math.ceil(1.2), math.log(8, 2), math.comb(50, 25), math.gcd(12, 18))
print(math.fsum([0.1] * 10), math.prod([2, 3]), math.isclose(1, 1 + 1e-10), math.factorial(20))

for spec in ["", ">8", "+", " d", "08,", "_", "#x", "#012_b", "*^9", "=+8", ".2f", "e", ",.1%"]:
    print(repr(spec), *[f"[{n:{spec}}]" for n in (0, -42, 1234567)])
for spec in ["", "10", ".3", ".0f", "#.0f", "+.2e", "E", "g", ".3g", "#.3g", "012,.2f", "z.1f", "<9.1%"]:
    print(repr(spec), *[format(x, spec) for x in (0.0, -0.04, 2.5, 100.0, 1234567.891, 1e-7, math.inf)])
x, width = 3.14159, 9
print(f"{x=} {x = :.2f} {x:{width}.{2}f}|{'é':·^5}|{'abc':.2}|{'q'!r:>5}|{True}{True:d}{None}{{}}")
print("{} {:>4} {name!r}".format(1, "b", name="n"), "{1[0]} {0.__name__} {1[1]:{2}}".format(int, [7, 8], 3))
print("%5d|%-5d|%05d|%+.2f|%e|%g|%#x|%c|%s|%r|%%|%.2s|%*d" % (1, 2, -3, 4, 5, 6e7, 255, 65, "s", "r", "abc", 3, 9))
print("%(a)s %(b)03d" % {"a": [1], "b": 2.9}, "%s" % [1, 2], "%s" % ((1, 2),))

s = "  Hello, wörld of Tensors  "
print(s.strip(), s.lstrip()[::-1], s.upper(), s.title(), s.strip().capitalize(), s.swapcase(), sep="|")
print(len(s), s[10], s[9:14], s[-5:100], s[5:2], s.find("r"), s.rfind("o"), s.count("o"), s.index("l", 5))
print(s.split(), s.split(None, 1), s.rsplit(None, 1), "a,b,,c".split(","), "a.b.c".rsplit(".", 1))
print("a\nb\r\n\nc".splitlines(), "k=v=w".partition("="), "-".join(c for c in "abc"), "ab" * 2)
print("aaa".replace("a", "bb", 2), "ab".replace("", "-"), "ab".center(5, "*"), "-4".zfill(4), "a".rjust(3))
print("12".isdigit(), "a1".isalpha(), "A1".isupper(), "abc".startswith(("x", "a")), "b" in "abc", "a" < "B")
print(["it's", 'say "hi"', "both ' \"", "\t\x00\x7f\xa0é\u200b😀"], ascii("é😀"), ord("é"), chr(955))
print("é\n".encode(), b"a\xff".decode(errors="replace"), list(b"ab"), bytes([104, 105]).decode())
print(144.660186767578125, 0.3 + 2**-16, 2.0**-25, 5 * 2.0**-24, 2.0**-1022, 2.0**53 / 8 + 0.25, 1e23, 2.0**-44)

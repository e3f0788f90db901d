package io.github.headgate.core.rate;

import java.math.BigInteger;

/** An exact rational number. */
record Fraction(BigInteger top, BigInteger bottom) implements Comparable<Fraction> {

    static final Fraction ZERO = of(0, 1);

    Fraction {
        BigInteger common = top.gcd(bottom);
        top = top.divide(common);
        bottom = bottom.divide(common);
    }

    static Fraction of(long top, long bottom) {
        return new Fraction(BigInteger.valueOf(top), BigInteger.valueOf(bottom));
    }

    Fraction plus(Fraction other) {
        return new Fraction(top.multiply(other.bottom).add(other.top.multiply(bottom)), bottom.multiply(other.bottom));
    }

    Fraction minus(Fraction other) {
        return plus(other.times(-1, 1));
    }

    Fraction times(long multiplier, long divisor) {
        return new Fraction(top.multiply(BigInteger.valueOf(multiplier)), bottom.multiply(BigInteger.valueOf(divisor)));
    }

    Fraction max(Fraction other) {
        return compareTo(other) >= 0 ? this : other;
    }

    double approximately() {
        return top.doubleValue() / bottom.doubleValue();
    }

    @Override
    public int compareTo(Fraction other) {
        return top.multiply(other.bottom).compareTo(other.top.multiply(bottom));
    }
}

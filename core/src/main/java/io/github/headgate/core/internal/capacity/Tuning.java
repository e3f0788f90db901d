package io.github.headgate.core.internal.capacity;


public final class Tuning {
    public static final boolean TRACE = Boolean.getBoolean("trace");
    public static double P(String name, double value) {
        return Double.parseDouble(System.getProperty(name, "" + value));
    }
}

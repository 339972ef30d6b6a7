package io.hedgerow.lab.report;

/** A chart's axis. A linear one always includes zero; on a logarithmic one, zero is drawn at the lower end. */
public record Axis(String label, boolean logarithmic) {
    public static Axis linear(String label) {
        return new Axis(label, false);
    }

    public static Axis log(String label) {
        return new Axis(label, true);
    }

    boolean shows(double value) {
        return Double.isFinite(value) && (!logarithmic || value > 0);
    }
}

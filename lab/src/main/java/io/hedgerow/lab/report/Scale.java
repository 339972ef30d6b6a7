package io.hedgerow.lab.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Maps an axis's values to places on the plot, between round numbers that enclose the data. */
record Scale(boolean logarithmic, List<Double> ticks, double firstPlace, double lastPlace) {
    private static final int WANTED_TICKS = 6;

    static Scale fit(Axis axis, DoubleStream values, double firstPlace, double lastPlace) {
        DoubleSummaryStatistics range = values.filter(axis::shows).summaryStatistics();
        double min = range.getCount() == 0 ? 1 : range.getMin();
        double max = range.getCount() == 0 ? 1 : range.getMax();
        List<Double> ticks = axis.logarithmic() ? logTicks(min, max) : linearTicks(Math.min(0, min), Math.max(0, max));
        return new Scale(axis.logarithmic(), ticks, firstPlace, lastPlace);
    }

    private static List<Double> linearTicks(double min, double max) {
        double rough = (max > min ? max - min : 1) / WANTED_TICKS;
        double power = Math.pow(10, Math.floor(Math.log10(rough)));
        double step = power
                * DoubleStream.of(1, 2, 5)
                        .filter(m -> m * power >= rough)
                        .findFirst()
                        .orElse(10);
        int first = (int) Math.floor(min / step);
        int last = Math.max(first + 1, (int) Math.ceil(max / step));
        return IntStream.rangeClosed(first, last).mapToObj(i -> i * step).toList();
    }

    private static List<Double> logTicks(double min, double max) {
        double[] multiples = max / min > 200 ? new double[] {1} : new double[] {1, 2, 5};
        TreeSet<Double> round = new TreeSet<>();
        for (double exponent = Math.floor(Math.log10(min)) - 1; exponent <= Math.log10(max) + 2; exponent++) {
            for (double multiple : multiples) {
                round.add(multiple * Math.pow(10, exponent));
            }
        }
        double first = round.headSet(min, true).last();
        return List.copyOf(
                round.subSet(first, true, round.tailSet(max, max > first).first(), true));
    }

    /** A value beyond the axis, such as a spread that reaches zero on a logarithmic one, stops at its end. */
    double place(double value) {
        double min = ticks.get(0);
        double max = ticks.get(ticks.size() - 1);
        double within = Math.max(min, Math.min(max, value));
        double share = logarithmic ? Math.log(within / min) / Math.log(max / min) : (within - min) / (max - min);
        return firstPlace + share * (lastPlace - firstPlace);
    }

    /** Four significant digits at most: 0.25, 1500, 20k, 1.5M. */
    static String brief(double value) {
        double size = Math.abs(value);
        if (size >= 1e4 && size < 1e12) {
            return size >= 1e6 ? brief(value / 1e6) + "M" : brief(value / 1e3) + "k";
        }
        return new BigDecimal(value, new MathContext(4)).stripTrailingZeros().toPlainString();
    }
}

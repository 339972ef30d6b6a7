package io.hedgerow.cli.measure;

import java.math.BigDecimal;
import java.time.Duration;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** Turns a flag's value that is out of range into wrong usage. */
record Ranges(CommandSpec command) {
    int check(String flag, int value, int least, int most) {
        return (int) check(flag, (double) value, least, most);
    }

    double check(String flag, double value, double least, double most) {
        if (value >= least && value <= most) return value;
        throw new ParameterException(
                command.commandLine(),
                flag + " must be from " + plain(least) + " to " + plain(most) + ", not " + plain(value));
    }

    Duration seconds(String flag, double value, double least, double most) {
        return Duration.ofMillis(Math.round(check(flag, value, least, most) * 1000));
    }

    private static String plain(double number) {
        if (!Double.isFinite(number)) return Double.toString(number);
        return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
    }
}

package io.hedgerow.server.rpc;

import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/** The value of a {@code grpc-timeout} header: up to eight digits, and a letter for the unit. */
final class GrpcTimeout {
    private static final int MAX_DIGITS = 8;
    private static final Map<Character, TimeUnit> UNITS = Map.of(
            'H', TimeUnit.HOURS,
            'M', TimeUnit.MINUTES,
            'S', TimeUnit.SECONDS,
            'm', TimeUnit.MILLISECONDS,
            'u', TimeUnit.MICROSECONDS,
            'n', TimeUnit.NANOSECONDS);

    private GrpcTimeout() {}

    /** Empty if it is malformed. */
    static OptionalLong nanos(String text) {
        int digits = 0;
        while (digits < text.length() && text.charAt(digits) >= '0' && text.charAt(digits) <= '9') digits++;
        if (digits == 0 || digits > MAX_DIGITS || text.length() != digits + 1) return OptionalLong.empty();
        TimeUnit unit = UNITS.get(text.charAt(digits));
        return unit == null ? OptionalLong.empty() : OptionalLong.of(unit.toNanos(Long.parseLong(text, 0, digits, 10)));
    }
}

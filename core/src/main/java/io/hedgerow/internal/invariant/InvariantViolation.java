package io.hedgerow.internal.invariant;

import java.util.Arrays;

/** A state that the design rules out. The replica halts: a stopped one can be replaced, a wrong decision cannot. */
public final class InvariantViolation extends RuntimeException {
    private static final long serialVersionUID = 1;

    public InvariantViolation(String what, Object... facts) {
        super(what + " " + Arrays.toString(facts));
    }
}

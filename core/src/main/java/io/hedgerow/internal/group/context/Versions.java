package io.hedgerow.internal.group.context;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * For each of a group's state machines, the version that this member's code has and the one that the group has agreed on.
 * The second is part of the replicated state, and never above the first.
 */
public record Versions(List<String> machines, List<Integer> own, List<Integer> agreed) {
    /** This member's code is too old to go on with the group. */
    public static final class OutdatedException extends RuntimeException {
        private static final long serialVersionUID = 1;

        OutdatedException(String machine, int own, int agreed) {
            super("the group has agreed on version " + agreed + " of the state machine '" + machine
                    + "', and this member has only version " + own + "; start it with a later release of your program");
        }
    }

    /** Those of a group that has agreed on nothing yet. */
    public static Versions initial(List<String> machines, List<Integer> own) {
        if (own.stream().anyMatch(version -> version < 1)) {
            throw new IllegalStateException("versions count from 1, but " + machines + " declare " + own);
        }
        return new Versions(machines, own, Collections.nCopies(own.size(), 1));
    }

    /** Whether this member would let the group agree on a later version of some machine. */
    public boolean canRise() {
        return !own.equals(agreed);
    }

    /** These, with no agreed version below the given one. */
    Versions raisedTo(List<Integer> least) {
        List<Integer> raised = new ArrayList<>();
        for (int index = 0; index < own.size(); index++) {
            int version = Math.max(agreed.get(index), least.get(index));
            if (version > own.get(index)) throw new OutdatedException(machines.get(index), own.get(index), version);
            raised.add(version);
        }
        return new Versions(machines, own, List.copyOf(raised));
    }
}

package io.hedgerow.sim.internal.run;

import io.hedgerow.sim.internal.check.CheckedCluster;
import java.util.function.Consumer;

/** What goes on around the members in a run. Each seed chooses a part of it. */
final class Activities {
    private final Operator operator;

    /** Call it before any member starts. */
    Activities(CheckedCluster checked, Roster roster, Groups groups, Settings settings, Consumer<String> count) {
        operator = new Operator(checked, roster, count);
    }

    void start() {
        operator.start();
    }

    /** Begins nothing more. */
    void stop() {
        operator.stop();
    }

    /** Whether nothing is half done, so that a minority may be lost for good. */
    boolean areIdle() {
        return operator.unfinished().isEmpty();
    }

    /** Once the faults are over: lets what was begun end, and demands progress. */
    void conclude(Finale finale) {
        finale.awaitOperator(operator);
        finale.demandProgress();
    }
}

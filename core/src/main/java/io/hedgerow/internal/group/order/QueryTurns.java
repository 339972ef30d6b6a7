package io.hedgerow.internal.group.order;

import io.hedgerow.internal.group.apply.Applier;
import io.hedgerow.internal.group.intake.PendingCalls;
import io.hedgerow.internal.group.intake.Queries;
import io.hedgerow.internal.group.propose.Controls;
import io.hedgerow.internal.history.Control;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs linearizable queries where the log orders only conflicts. Such a log may put a command before one that was
 * answered before it began, so a prefix may show a state that never was. The state just before a command that
 * conflicts with everything is always a true one. So the queries submit such a command, and run exactly in its turn.
 * It belongs to the loop.
 */
final class QueryTurns {
    private static final int MAX_OPEN_TURNS = 4;

    private final Controls controls;
    private final Applier applier;
    private final List<Queries> waiting = new ArrayList<>(0);
    private int openTurns;

    QueryTurns(Controls controls, Applier applier) {
        this.controls = controls;
        this.applier = applier;
    }

    void add(Queries queries) {
        waiting.add(queries);
        step();
    }

    void step() {
        waiting.removeIf(PendingCalls::isFinished);
        if (waiting.isEmpty() || openTurns == MAX_OPEN_TURNS) return;
        List<Queries> together = List.copyOf(waiting);
        waiting.clear();
        openTurns++;
        controls.submit(new Control.Barrier(), accepted -> {
            openTurns--;
            together.forEach(applier::answer);
        });
    }
}

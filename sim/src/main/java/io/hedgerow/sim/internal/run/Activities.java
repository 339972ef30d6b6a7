package io.hedgerow.sim.internal.run;

import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.run.operator.Operator;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Groups;
import io.hedgerow.sim.internal.run.setup.Layout;
import io.hedgerow.sim.internal.run.setup.Roster;
import io.hedgerow.sim.internal.run.setup.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** What goes on around the members in a run. Each seed chooses a part of it. */
final class Activities {
    private final Operator operator;
    private final List<Activity> chosen = new ArrayList<>();

    /** Call it before any member starts. */
    Activities(CheckedCluster checked, Roster roster, Groups groups, Settings settings, Consumer<String> count) {
        operator = new Operator(checked, roster, groups, settings, count);
        Dice dice = new Dice(checked.cluster().random("activities"));
        if (dice.percent(50)) checked.quirks().offerDigests();
        if (dice.percent(25)) chosen.add(new RemoteUsers(checked, roster, groups, settings, count));
        if (settings.layout().upgrades()) chosen.add(new Upgrades(checked, roster, settings, count));
        Layout.Kind kind = settings.layout().kind();
        if (kind == Layout.Kind.PLACED || kind == Layout.Kind.HOMES)
            chosen.add(new Placements(checked, roster, groups, count));
        if (dice.percent(15)) chosen.add(new Errors(checked, roster, groups, count));
        if (dice.percent(15)) chosen.add(new Backups(checked, roster, groups, count));
    }

    void add(Activity activity) {
        chosen.add(activity);
    }

    void start() {
        operator.start();
        chosen.forEach(Activity::start);
    }

    /** Begins nothing more. */
    void stop() {
        operator.stop();
        chosen.forEach(Activity::stop);
    }

    /** Whether nothing is half done, so that a minority may be lost for good. */
    boolean areIdle() {
        return operator.unfinished().isEmpty();
    }

    /** Once the faults are over: lets what was begun end, and demands progress. */
    void conclude(Finale finale) {
        finale.awaitOperator(operator);
        finale.demandProgress();
        for (Activity activity : chosen) activity.conclude(finale);
    }
}

package io.hedgerow.cli.remote;

import io.hedgerow.api.FormatLevel;
import java.util.List;

/** A cluster's format level as it is printed. */
record LevelRow(int current, int attainable, int newest, boolean canBeRaised, List<String> waitingFor) {
    static LevelRow of(FormatLevel level) {
        return new LevelRow(
                level.current(), level.attainable(), level.newest(), level.canBeRaised(), level.waitingFor());
    }

    String sentence() {
        String stands = "The format level is " + current;
        if (canBeRaised)
            return stands + ". Every member is upgraded: 'hedgerow raise-level' raises it to " + attainable + ".";
        if (current >= newest) return stands + ", the newest.";
        return stands + ". It cannot be raised to " + newest + " yet: " + String.join("; ", waitingFor) + ".";
    }
}

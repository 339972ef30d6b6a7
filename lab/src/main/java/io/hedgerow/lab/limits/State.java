package io.hedgerow.lab.limits;

import io.hedgerow.api.StateMachine;
import io.hedgerow.lab.load.KeyValueMachine;
import java.nio.file.Path;

/** Where a member's state machine keeps its state. */
enum State {
    IN_MEMORY,
    ON_DISK;

    StateMachine machine(Path directory) {
        return this == IN_MEMORY ? new KeyValueMachine() : new FileMachine(directory.resolve("state"));
    }
}

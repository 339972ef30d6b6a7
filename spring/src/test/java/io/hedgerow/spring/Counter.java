package io.hedgerow.spring;

import io.hedgerow.jackson.JacksonCodec;
import io.hedgerow.typed.Command;
import io.hedgerow.typed.Context;
import io.hedgerow.typed.Event;
import io.hedgerow.typed.MachineType;

/** A typed machine for the tests. */
final class Counter {
    long total;

    static MachineType<Counter> type() {
        return JacksonCodec.machine(Counter.class, Counter::new);
    }

    record Changed(long total) implements Event<Counter> {}

    record Add(long amount) implements Command<Counter, Long> {
        @Override
        public Long apply(Counter counter, Context<Counter> context) {
            counter.total += amount;
            context.publish(new Changed(counter.total));
            return counter.total;
        }
    }
}

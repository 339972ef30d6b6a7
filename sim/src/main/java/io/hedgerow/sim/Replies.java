package io.hedgerow.sim;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.DiskStateMachine;
import io.hedgerow.api.StateMachine;
import io.hedgerow.sim.internal.world.Timeline;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.zip.CRC32C;

/** Compares what all instances of a state machine answer to the command at each position. */
final class Replies {
    private record Place(String group, long position) {}

    private record Reply(String member, long checksum) {}

    private final Timeline timeline;
    private final Map<Place, Reply> firsts = new HashMap<>();

    Replies(Timeline timeline) {
        this.timeline = timeline;
    }

    /** A proxy, so that no method of the machine, however optional, can be left out. */
    StateMachine compared(String member, String group, StateMachine machine) {
        InvocationHandler handler = (proxy, method, arguments) -> {
            try {
                Object result = method.invoke(machine, arguments);
                if (result instanceof byte[] reply && arguments[arguments.length - 1] instanceof ApplyContext context) {
                    compare(new Place(group, context.position()), member, reply);
                }
                return result;
            } catch (InvocationTargetException wrapper) {
                throw Objects.requireNonNullElse(wrapper.getCause(), wrapper);
            }
        };
        Class<?> type = machine instanceof DiskStateMachine ? DiskStateMachine.class : StateMachine.class;
        return (StateMachine) Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
    }

    private void compare(Place place, String member, byte[] reply) {
        CRC32C checksum = new CRC32C();
        checksum.update(reply);
        Reply first = firsts.putIfAbsent(place, new Reply(member, checksum.getValue()));
        if (first == null || first.checksum == checksum.getValue() || place.position == 0) return;
        timeline.after(0, () -> {
            throw new AssertionError("the state machine of " + place.group + " is not deterministic: " + first.member
                    + " and " + member + " answered the command at position " + place.position + " differently");
        });
    }
}

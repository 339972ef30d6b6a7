package io.hedgerow.spring;

import io.hedgerow.typed.Event;
import io.hedgerow.typed.MachineType;
import io.hedgerow.typed.TypedGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.ResolvableType;

/** Finds each {@link GroupListener}'s group, and has it listen from before the web server starts until after it stops. */
final class Listeners implements SmartLifecycle {
    private final ConfigurableListableBeanFactory beans;
    private final List<Follower<?>> followers = new ArrayList<>();
    private volatile boolean running;

    Listeners(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    @Override
    public synchronized void start() {
        beans.getBeansOfType(GroupListener.class).forEach((name, listener) -> followers.add(follower(name, listener)));
        followers.forEach(Follower::start);
        running = true;
    }

    @Override
    public synchronized void stop() {
        followers.forEach(Follower::stop);
        followers.clear();
        running = false;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return 0;
    }

    @SuppressWarnings("unchecked") // it is the listener's own type argument
    private <E extends Event<?>> Follower<E> follower(String name, GroupListener<E> listener) {
        Class<?> event = eventOf(name, listener);
        Class<?> state = ResolvableType.forClass(event).as(Event.class).resolveGeneric(0);
        List<String> groups = Stream.of(beans.getBeanNamesForType(MachineType.class))
                .filter(group -> beans.getBean(group, MachineType.class).stateType() == state)
                .filter(group -> listener.group().isEmpty() || listener.group().equals(group))
                .toList();
        if (groups.size() != 1) {
            throw new NodeStartException("The GroupListener '" + name + "' needs one group that publishes "
                    + event.getSimpleName() + ", but matches " + groups + ". Its group() must name a MachineType bean");
        }
        TypedGroup<?> group = beans.getBean(GroupBeans.typedBeanOf(groups.get(0)), TypedGroup.class);
        return new Follower<>(name, group, (Class<E>) event, listener);
    }

    private Class<?> eventOf(String name, GroupListener<?> listener) {
        // The bean's class tells, unless it is a lambda or a proxy.
        for (ResolvableType type :
                List.of(ResolvableType.forInstance(listener), GroupBeans.declaredType(beans, name))) {
            Class<?> event = type.as(GroupListener.class).resolveGeneric(0);
            if (event != null && event != Event.class) return event;
        }
        throw new NodeStartException("The GroupListener '" + name + "' must declare the type of its events");
    }
}

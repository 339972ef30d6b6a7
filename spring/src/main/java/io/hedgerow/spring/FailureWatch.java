package io.hedgerow.spring;

import io.hedgerow.api.Node;
import io.hedgerow.spring.HedgerowProperties.OnFailure;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextRefreshedEvent;

/** Ends the application when its node stops itself, so that it does not live on and fail every request. */
final class FailureWatch implements ApplicationListener<ContextRefreshedEvent> {
    private static final Logger LOG = LoggerFactory.getLogger(FailureWatch.class);

    private final Node node;
    private final ConfigurableApplicationContext context;
    private final OnFailure policy;

    FailureWatch(Node node, ConfigurableApplicationContext context, OnFailure policy) {
        this.node = node;
        this.context = context;
        this.policy = policy;
    }

    @Override
    public void onApplicationEvent(ContextRefreshedEvent event) {
        if (!event.getApplicationContext().equals(context)) return;
        node.stopped().whenComplete((closed, failure) -> {
            if (failure == null) return;
            // Closing the node waits for its callback threads, and this is one of them.
            Thread thread = new Thread(
                    () -> react(Objects.requireNonNullElse(failure.getCause(), failure)), "hedgerow-failure");
            thread.setDaemon(false);
            thread.start();
        });
    }

    private void react(Throwable failure) {
        LOG.error("Member '{}' has stopped itself, and hedgerow.on-failure is {}", node.name(), policy, failure);
        if (!context.isActive()) return;
        try {
            AvailabilityChangeEvent.publish(context, LivenessState.BROKEN);
        } finally {
            if (policy == OnFailure.CLOSE) context.close();
            if (policy == OnFailure.EXIT) System.exit(SpringApplication.exit(context, () -> 1));
        }
    }
}

package io.hedgerow.spring;

import io.hedgerow.api.Node;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.availability.ApplicationAvailabilityBean;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.availability.ReadinessState;

/** The application's availability, which the probes report, with the node's condition added. */
final class NodeAvailability extends ApplicationAvailabilityBean {
    private final ObjectProvider<Node> node;
    private final ObjectProvider<HedgerowProperties> properties;

    /** It takes providers, so that a machine's bean may depend on this one. */
    NodeAvailability(ObjectProvider<Node> node, ObjectProvider<HedgerowProperties> properties) {
        this.node = node;
        this.properties = properties;
    }

    /** It may take a second, as {@link Node#health} does. */
    @Override
    public ReadinessState getReadinessState() {
        ReadinessState state = super.getReadinessState();
        if (state != ReadinessState.ACCEPTING_TRAFFIC || !properties.getObject().affectsReadiness()) return state;
        return node.getObject().health().join().isHealthy() ? state : ReadinessState.REFUSING_TRAFFIC;
    }

    /** Spring Boot declares itself live as it finishes starting, even if the node has failed just before. */
    @Override
    public LivenessState getLivenessState() {
        LivenessState state = super.getLivenessState();
        boolean failed =
                state == LivenessState.CORRECT && node.getObject().stopped().isCompletedExceptionally();
        return failed ? LivenessState.BROKEN : state;
    }
}

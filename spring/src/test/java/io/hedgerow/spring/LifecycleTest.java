package io.hedgerow.spring;

import static io.hedgerow.spring.Applications.visits;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.hedgerow.api.Node;
import io.hedgerow.spring.Counter.Add;
import io.hedgerow.typed.TypedGroup;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.boot.test.context.FilteredClassLoader;

@Timeout(60)
class LifecycleTest {
    @TempDir
    Path dir;

    record LastWord(TypedGroup<Counter> visits) implements DisposableBean {
        @Override
        public void destroy() {
            visits.submit(new Add(5)).join();
        }
    }

    @Test
    void theNodeOutlivesTheBeansThatUseItAndKeepsItsState() {
        Applications applications = new Applications(dir);
        applications
                .alone()
                .withBean(LastWord.class)
                .run(context ->
                        assertThat(visits(context).submit(new Add(1)).join()).isEqualTo(1));

        applications
                .alone()
                .run(context ->
                        assertThat(visits(context).submit(new Add(0)).join()).isEqualTo(6));
    }

    @Test
    void readinessFollowsTheNodeButLivenessDoesNot() {
        Applications applications = new Applications(dir);
        applications.oneOfTwo().run(context -> {
            AvailabilityChangeEvent.publish(context, LivenessState.CORRECT);
            AvailabilityChangeEvent.publish(context, ReadinessState.ACCEPTING_TRAFFIC);
            ApplicationAvailability availability = context.getBean(ApplicationAvailability.class);
            assertThat(availability.getReadinessState()).isEqualTo(ReadinessState.REFUSING_TRAFFIC);

            try (Node other = applications.startTheOther()) {
                other.ready().join();
                await().until(() -> availability.getReadinessState() == ReadinessState.ACCEPTING_TRAFFIC);
            }

            assertThat(availability.getReadinessState()).isEqualTo(ReadinessState.REFUSING_TRAFFIC);
            assertThat(availability.getLivenessState()).isEqualTo(LivenessState.CORRECT);
        });
    }

    @Test
    void readinessCanBeLeftAlone() {
        new Applications(dir)
                .oneOfTwo()
                .withPropertyValues("hedgerow.affects-readiness=false")
                .run(context -> {
                    AvailabilityChangeEvent.publish(context, ReadinessState.ACCEPTING_TRAFFIC);

                    assertThat(context.getBean(ApplicationAvailability.class).getReadinessState())
                            .isEqualTo(ReadinessState.ACCEPTING_TRAFFIC);
                });
    }

    @Test
    void theApplicationEndsWhenItsMemberIsRemoved() {
        Applications applications = new Applications(dir);
        applications.oneOfTwo().run(context -> {
            ApplicationAvailability availability = context.getBean(ApplicationAvailability.class);
            AvailabilityChangeEvent.publish(context, LivenessState.CORRECT);
            try (Node other = applications.startTheOther()) {
                visits(context).submit(new Add(1)).join();

                other.cluster().remove("a").join();

                await().until(() -> !context.isActive());
                assertThat(availability.getState(LivenessState.class)).isEqualTo(LivenessState.BROKEN);
            }
        });
    }

    @Test
    void metricsGoToTheApplicationsRegistry() {
        new Applications(dir).alone().withBean(SimpleMeterRegistry.class).run(context -> {
            visits(context).submit(new Add(1)).join();

            assertThat(context.getBean(MeterRegistry.class)
                            .get("hedgerow.log.bytes")
                            .gauge()
                            .value())
                    .isPositive();
        });
    }

    @Test
    void actuatorAndMicrometerAreOptional() {
        new Applications(dir)
                .alone()
                .withClassLoader(new FilteredClassLoader(
                        "io.micrometer.core", "org.springframework.boot.actuate", "org.springframework.boot.health"))
                .run(context -> assertThat(context)
                        .hasSingleBean(Node.class)
                        .doesNotHaveBean("hedgerowHealthIndicator")
                        .doesNotHaveBean(NodeCustomizer.class));
    }
}

package io.hedgerow.spring;

import io.hedgerow.api.Health;
import io.hedgerow.api.Node;
import io.hedgerow.micrometer.MicrometerSink;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Reports the node's health to Actuator and its measurements to Micrometer, where the application has those. */
@AutoConfiguration(after = HedgerowAutoConfiguration.class)
@ConditionalOnBean(name = HedgerowAutoConfiguration.NODE)
public final class HedgerowActuatorAutoConfiguration {
    private static final String HEALTH_ENABLED = "management.health.hedgerow.enabled";

    private static Map<String, Object> details(Node node, Health health) {
        Map<String, Object> details = new LinkedHashMap<>();
        details.put("member", node.name());
        details.put("groups", node.groups());
        if (!health.isHealthy()) details.put("problems", health.problems());
        if (!health.warnings().isEmpty()) details.put("warnings", health.warnings());
        return details;
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterRegistry.class)
    static class Metrics {
        /** It goes first, so that a customizer of the application's can choose another sink. */
        @Bean
        @Order(Ordered.HIGHEST_PRECEDENCE)
        NodeCustomizer hedgerowMetrics(ObjectProvider<MeterRegistry> registries) {
            return builder -> registries.ifUnique(registry -> builder.metrics(new MicrometerSink(registry)));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
    @ConditionalOnProperty(name = HEALTH_ENABLED, matchIfMissing = true)
    static class HealthOnBoot3 {
        @Bean
        @ConditionalOnMissingBean(name = "hedgerowHealthIndicator")
        org.springframework.boot.actuate.health.HealthIndicator hedgerowHealthIndicator(Node node) {
            return () -> {
                Health health = node.health().join();
                return org.springframework.boot.actuate.health.Health.status(health.isHealthy() ? "UP" : "DOWN")
                        .withDetails(details(node, health))
                        .build();
            };
        }
    }

    /** Spring Boot 4 has the same types in another package. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
    @ConditionalOnProperty(name = HEALTH_ENABLED, matchIfMissing = true)
    static class HealthOnBoot4 {
        @Bean
        @ConditionalOnMissingBean(name = "hedgerowHealthIndicator")
        org.springframework.boot.health.contributor.HealthIndicator hedgerowHealthIndicator(Node node) {
            return () -> {
                Health health = node.health().join();
                return org.springframework.boot.health.contributor.Health.status(health.isHealthy() ? "UP" : "DOWN")
                        .withDetails(details(node, health))
                        .build();
            };
        }
    }
}

package io.hedgerow.spring;

import io.hedgerow.Hedgerow;
import io.hedgerow.api.Node;
import io.hedgerow.testing.FreePorts;
import io.hedgerow.typed.MachineType;
import io.hedgerow.typed.TypedGroup;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.awaitility.Awaitility;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.availability.ApplicationAvailabilityAutoConfiguration;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Applications with the starter, and the founders that they wait for. */
final class Applications {
    static {
        Awaitility.setDefaultTimeout(Duration.ofSeconds(40));
        LoggingSystem.get(Applications.class.getClassLoader()).setLogLevel(null, LogLevel.WARN);
    }

    private final Path dir;
    private final Map<String, String> addresses = Map.of("a", address(), "b", address());

    @Configuration(proxyBeanMethods = false)
    static class Visits {
        @Bean
        MachineType<Counter> visits() {
            return Counter.type();
        }
    }

    Applications(Path dir) {
        this.dir = dir;
    }

    static String address() {
        return "127.0.0.1:" + FreePorts.next();
    }

    static ApplicationContextRunner unconfigured() {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        HedgerowAutoConfiguration.class,
                        HedgerowActuatorAutoConfiguration.class,
                        ApplicationAvailabilityAutoConfiguration.class));
    }

    @SuppressWarnings("unchecked")
    static TypedGroup<Counter> visits(ApplicationContext context) {
        return context.getBean(GroupBeans.typedBeanOf("visits"), TypedGroup.class);
    }

    /** The only founder, with the group "visits". */
    ApplicationContextRunner alone() {
        return unconfigured()
                .withUserConfiguration(Visits.class)
                .withPropertyValues(
                        "hedgerow.name=a",
                        "hedgerow.data-dir=" + dir.resolve("a"),
                        "hedgerow.founders.a=" + addresses.get("a"),
                        "hedgerow.on-failure=close");
    }

    /** One of two founders. It has no cluster until {@link #startTheOther}. */
    ApplicationContextRunner oneOfTwo() {
        return alone().withPropertyValues("hedgerow.founders.b=" + addresses.get("b"));
    }

    Node startTheOther() throws IOException {
        return Hedgerow.node("b")
                .dataDir(dir.resolve("b"))
                .founders(addresses)
                .stateMachine("visits", Counter.type())
                .start();
    }
}

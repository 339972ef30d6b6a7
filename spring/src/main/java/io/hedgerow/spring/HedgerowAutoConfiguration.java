package io.hedgerow.spring;

import io.hedgerow.api.Node;
import io.hedgerow.typed.MachineType;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.availability.ApplicationAvailabilityAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.ApplicationAvailabilityBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;

/** Runs one node, with a group for each {@link MachineType} and {@link MachineFactory} bean. */
@AutoConfiguration(before = ApplicationAvailabilityAutoConfiguration.class)
@ConditionalOnProperty(name = "hedgerow.enabled", matchIfMissing = true)
@EnableConfigurationProperties(HedgerowProperties.class)
public final class HedgerowAutoConfiguration {
    static final String NODE = "hedgerowNode";

    @Bean
    static GroupBeans hedgerowGroupBeans() {
        return new GroupBeans();
    }

    /** It is closed as beans are destroyed: after the web server has stopped, and after the beans that use it. */
    @Bean(NODE)
    Node hedgerowNode(
            HedgerowProperties properties, ListableBeanFactory beans, ObjectProvider<NodeCustomizer> customizers) {
        return NodeStarter.start(
                properties,
                GroupBeans.machinesIn(beans),
                customizers.orderedStream().toList());
    }

    @Bean
    Listeners hedgerowListeners(ConfigurableListableBeanFactory beans) {
        return new Listeners(beans);
    }

    @Bean
    @Lazy(false)
    FailureWatch hedgerowFailureWatch(
            Node node, ConfigurableApplicationContext context, HedgerowProperties properties) {
        return new FailureWatch(node, context, properties.onFailure());
    }

    @Bean
    @ConditionalOnMissingBean(ApplicationAvailability.class)
    ApplicationAvailabilityBean applicationAvailability(
            ObjectProvider<Node> node, ObjectProvider<HedgerowProperties> properties) {
        return new NodeAvailability(node, properties);
    }
}

package io.hedgerow.spring;

import io.hedgerow.api.Group;
import io.hedgerow.api.Node;
import io.hedgerow.api.StateMachine;
import io.hedgerow.typed.MachineType;
import io.hedgerow.typed.TypedGroup;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AutowireCandidateQualifier;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.ResolvableType;

/**
 * Defines a {@link Group} bean for each machine's bean, and a {@link TypedGroup} for each {@link MachineType}. Both have
 * the machine's name as their qualifier.
 */
final class GroupBeans implements BeanDefinitionRegistryPostProcessor {
    static String typedBeanOf(String group) {
        return "hedgerow.typedGroup." + group;
    }

    /** The machines' factories, by the name of their group. */
    static Map<String, Supplier<StateMachine>> machinesIn(ListableBeanFactory beans) {
        Map<String, Supplier<StateMachine>> machines = new TreeMap<>(beans.getBeansOfType(MachineFactory.class));
        beans.getBeansOfType(MachineType.class).forEach((name, type) -> machines.put(name, (MachineType<?>) type));
        return machines;
    }

    /** A bean's type with the arguments that its {@code @Bean} method declares. It does not make the bean. */
    static ResolvableType declaredType(ConfigurableListableBeanFactory beans, String name) {
        if (!beans.containsBeanDefinition(name)) return ResolvableType.forInstance(beans.getBean(name));
        BeanDefinition definition = beans.getMergedBeanDefinition(name);
        return definition instanceof RootBeanDefinition root && root.getResolvedFactoryMethod() != null
                ? ResolvableType.forMethodReturnType(root.getResolvedFactoryMethod())
                : definition.getResolvableType();
    }

    @Override
    public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
        ConfigurableListableBeanFactory beans = (ConfigurableListableBeanFactory) registry;
        for (String name : beans.getBeanNamesForType(MachineFactory.class, true, false)) defineGroup(beans, name);
        for (String name : beans.getBeanNamesForType(MachineType.class, true, false)) {
            String untyped = defineGroup(beans, name);
            ResolvableType state =
                    declaredType(beans, name).as(MachineType.class).getGeneric(0);
            RootBeanDefinition typed = new RootBeanDefinition();
            typed.setTargetType(
                    state.resolve() == null
                            ? ResolvableType.forClass(TypedGroup.class)
                            : ResolvableType.forClassWithGenerics(TypedGroup.class, state));
            typed.setInstanceSupplier(
                    () -> beans.getBean(name, MachineType.class).on(beans.getBean(untyped, Group.class)));
            register(beans, typedBeanOf(name), name, typed, untyped);
        }
    }

    private static String defineGroup(ConfigurableListableBeanFactory beans, String name) {
        RootBeanDefinition group = new RootBeanDefinition(
                Group.class,
                () -> new DeferredGroup(
                        beans.getBean(HedgerowAutoConfiguration.NODE, Node.class),
                        name,
                        beans.getBean(HedgerowProperties.class)));
        String beanName = "hedgerow.group." + name;
        register(beans, beanName, name, group, HedgerowAutoConfiguration.NODE);
        return beanName;
    }

    /** The dependency has the beans that use a group destroyed before the node is closed. */
    private static void register(
            ConfigurableListableBeanFactory beans,
            String beanName,
            String group,
            RootBeanDefinition definition,
            String dependency) {
        definition.addQualifier(new AutowireCandidateQualifier(Qualifier.class, group));
        definition.setDependsOn(dependency);
        ((BeanDefinitionRegistry) beans).registerBeanDefinition(beanName, definition);
    }
}

package io.hedgerow.spring;

import io.hedgerow.NodeBuilder;

/** A bean that sets what the properties do not. Such beans are called in their order, after the properties have been set. */
@FunctionalInterface
public interface NodeCustomizer {
    void customize(NodeBuilder builder);
}

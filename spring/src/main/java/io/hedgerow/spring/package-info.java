/** Runs a node in a Spring Boot application, from {@link io.hedgerow.spring.HedgerowProperties} and beans. */
@NullMarked
package io.hedgerow.spring;

import org.jspecify.annotations.NullMarked;

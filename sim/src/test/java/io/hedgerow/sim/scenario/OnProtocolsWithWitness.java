package io.hedgerow.sim.scenario;

import io.hedgerow.api.Protocol;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs a test once for each protocol that can use a witness. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@EnumSource(value = Protocol.class, names = "EPAXOS", mode = EnumSource.Mode.EXCLUDE)
@interface OnProtocolsWithWitness {}

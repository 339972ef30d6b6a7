package io.hedgerow.sim.internal.run.operator;

import io.hedgerow.sim.SimulatedMember;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Something that the {@link Operator} may do, or have happen, to a member.
 *
 * @param name under which it is counted
 * @param begin puts its steps on the {@link Worklist}
 */
record Job(String name, Predicate<SimulatedMember> isPossible, Consumer<SimulatedMember> begin) {}

package io.hedgerow.lab.testbed;

import io.hedgerow.api.Group;
import java.time.Duration;
import java.util.List;

/** One running group whose members, numbered from 0, can be delayed, slowed and killed. One thread drives it. */
public interface Testbed extends AutoCloseable {
    /** The name of the group. */
    String GROUP = "g0";

    /** Each member's handle on the group. */
    List<Group> members();

    /** The time in nanoseconds, simulated or real. For any thread. */
    long now();

    /** Returns once {@link #now} has reached this time. */
    void advanceTo(long time);

    /** From now on, adds this to the delay of all that a member sends, in place of what was added before. */
    void delaySends(int member, Duration extra);

    /** From now on, has a member's processor take this many times as long as a {@linkplain Hardware#STANDARD standard} one. */
    void slowDown(int member, double factor);

    /** Ends a member as a killed process ends: its connections close. */
    void kill(int member);

    /** Ends a member as a power cut does: the others hear nothing more. */
    void silence(int member);

    long bytesSent(int member);

    /** How often an event such as {@code quepaxa.fast_path} has happened, on all members together. */
    long count(String event);

    @Override
    void close();
}

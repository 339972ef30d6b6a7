package io.hedgerow.sim.internal.run;

/** Something that goes on beside the workload in some runs. */
interface Activity {
    void start();

    /** Begins nothing more. */
    void stop();

    /** Makes its last demands, once the faults are over and every member serves. */
    void conclude(Finale finale);
}

package io.hedgerow.lab.experiments;

import io.hedgerow.lab.testbed.Setup;
import java.util.function.Consumer;

/** A script to play on a fresh cluster, once for each run. Its observations are filed under the scenario's name. */
record Trial(String scenario, Setup setup, Consumer<Run> script) {}

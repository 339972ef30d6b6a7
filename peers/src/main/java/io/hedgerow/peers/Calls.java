package io.hedgerow.peers;

import io.hedgerow.lab.load.Target;
import io.hedgerow.lab.load.Workload;

/** What to ask of a server through etcd's API. */
enum Calls {
    PUTS,
    SIGNED_PUTS,
    GETS,
    WATCHES;

    Target on(ReplicaSet cluster, Workload workload) throws InterruptedException {
        return switch (this) {
            case PUTS -> cluster;
            case SIGNED_PUTS -> EtcdAuth.signIn(cluster);
            case GETS -> new EtcdGets(cluster, workload);
            case WATCHES -> new EtcdWatches(cluster);
        };
    }
}

package io.hedgerow.sim.parts;

import io.hedgerow.spi.Transport;
import java.util.concurrent.Executor;

class InProcessNetworkTest extends TransportContract {
    private final InProcessNetwork network = new InProcessNetwork();

    @Override
    protected Transport open(Executor loop) {
        return network.open(loop);
    }
}

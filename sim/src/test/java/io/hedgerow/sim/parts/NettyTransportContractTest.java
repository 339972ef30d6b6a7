package io.hedgerow.sim.parts;

import io.hedgerow.internal.net.NettyLoop;
import io.hedgerow.internal.net.NettyTransport;
import io.hedgerow.spi.Transport;
import java.io.IOException;
import java.util.concurrent.Executor;

class NettyTransportContractTest extends TransportContract {
    @Override
    protected Transport open(Executor loop) throws IOException {
        return new NettyTransport((NettyLoop) loop, null);
    }
}

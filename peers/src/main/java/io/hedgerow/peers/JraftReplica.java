package io.hedgerow.peers;

import com.alipay.sofa.jraft.Iterator;
import com.alipay.sofa.jraft.Node;
import com.alipay.sofa.jraft.RaftGroupService;
import com.alipay.sofa.jraft.Status;
import com.alipay.sofa.jraft.conf.Configuration;
import com.alipay.sofa.jraft.core.StateMachineAdapter;
import com.alipay.sofa.jraft.entity.PeerId;
import com.alipay.sofa.jraft.entity.Task;
import com.alipay.sofa.jraft.option.ApplyTaskMode;
import com.alipay.sofa.jraft.option.NodeOptions;
import com.alipay.sofa.jraft.option.RaftOptions;
import com.alipay.sofa.jraft.rpc.RaftRpcServerFactory;
import com.alipay.sofa.jraft.rpc.RpcServer;
import com.alipay.sofa.jraft.rpc.impl.BoltRpcServer;
import io.hedgerow.lab.load.KeyValueMachine;
import io.hedgerow.lab.local.Loopback;
import java.nio.ByteBuffer;
import java.util.List;

/** SOFAJRaft, with its Bolt transport and RocksDB log. */
final class JraftReplica implements Replica {
    private final KeyValueMachine machine = new KeyValueMachine();
    private final RaftGroupService service;
    private final Node node;

    JraftReplica(Seat seat) {
        // Bolt's own logs would go to the user's home.
        System.setProperty("logging.path", seat.directory().toString());
        List<PeerId> members = seat.eachMember(member -> PeerId.parsePeer(seat.address(member, 0)));

        NodeOptions options = new NodeOptions();
        options.setInitialConf(new Configuration(members));
        options.setLogUri(seat.directory().resolve("log").toString());
        options.setRaftMetaUri(seat.directory().resolve("meta").toString());
        options.setFsm(new Applier());
        options.setApplyTaskMode(ApplyTaskMode.Blocking);
        options.setRaftOptions(largeBatches());

        // The factory's server would listen on every interface.
        RpcServer server =
                new BoltRpcServer(new com.alipay.remoting.rpc.RpcServer(Loopback.HOST, seat.ownPort(), true));
        RaftRpcServerFactory.addRaftRequestProcessors(server);
        service = new RaftGroupService("bench", members.get(seat.member()), options, server);
        node = service.start();
    }

    private static RaftOptions largeBatches() {
        RaftOptions options = new RaftOptions();
        options.setSync(true);
        options.setDisruptorBufferSize(32_768);
        options.setApplyBatch(1_024);
        options.setMaxEntriesSize(4_096);
        options.setMaxBodySize(2 << 20);
        options.setMaxAppendBufferSize(2 << 20);
        return options;
    }

    @Override
    public boolean leads() {
        return node.isLeader();
    }

    @Override
    public void submit(byte[] command, Completion completion) {
        node.apply(new Task(ByteBuffer.wrap(command), status -> completion.ended(status.isOk())));
    }

    @Override
    public long applied() {
        return machine.applied();
    }

    @Override
    public void close() {
        service.shutdown();
    }

    private final class Applier extends StateMachineAdapter {
        @Override
        public void onApply(Iterator entries) {
            while (entries.hasNext()) {
                machine.apply(entries.getData());
                if (entries.done() != null) entries.done().run(Status.OK());
                entries.next();
            }
        }
    }
}

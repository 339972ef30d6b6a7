package io.hedgerow.sim.internal.rules;

import io.hedgerow.internal.consensus.Agreed;
import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Buckets;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.InEpoch;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.BiFunction;

/** A protocol whose messages are shown to the referee at the instant when they leave, and not when they are made. */
record WatchedAlgorithm<M, A extends Agreed>(
        Algorithm<M, A> algorithm, WatchedProcess process, BiFunction<InEpoch, Agreed, Instance> instances)
        implements Algorithm<TracedMessage<M>, A> {
    private static final int MAILBOX_MESSAGES = 24;

    @Override
    public A begin(Voters voters, long firstSlot) {
        return algorithm.begin(voters, firstSlot);
    }

    @Override
    public A readAgreed(Decoder in) {
        return algorithm.readAgreed(in);
    }

    @Override
    public Core<TracedMessage<M>> start(A agreed, Host<TracedMessage<M>> host) {
        Instance instance = instances.apply((InEpoch) host, agreed);
        CoreChecker checker = new CoreChecker(instance, process, host, agreed);
        checker.announce(Moment.CORE_STARTED);
        Core<M> core = algorithm.start(agreed, new WatchedHost<>(checker, host));
        instance.rules.followsPrefix(checker.view);
        return new WatchedCore(instance, checker, core);
    }

    @Override
    public int maxBatchesInFlight() {
        return algorithm.maxBatchesInFlight();
    }

    @Override
    public void write(TracedMessage<M> traced, Encoder out) {
        int start = out.size();
        algorithm.write(traced.message(), out);
        CoreChecker sender = traced.sender();
        if (sender != null)
            sender.sends(
                    traced.to(),
                    traced.lastWrite(),
                    new Decoder(ByteBuffer.wrap(out.array(), start, out.size() - start)));
    }

    @Override
    public TracedMessage<M> read(Decoder in) {
        return new TracedMessage<>(algorithm.read(in), null, Host.NOBODY, null);
    }

    private final class WatchedCore implements Core<TracedMessage<M>> {
        private final Instance instance;
        private final CoreChecker checker;
        private final Core<M> core;
        private final List<Instance.Received> mailbox;

        WatchedCore(Instance instance, CoreChecker checker, Core<M> core) {
            this.instance = instance;
            this.checker = checker;
            this.core = core;
            mailbox = instance.mailboxOf(checker.view.self);
        }

        @Override
        public void receive(long from, TracedMessage<M> traced) {
            // A core's message to itself never reaches the wire, and yet is how its own vote comes to count.
            if (traced.sender() != null) {
                write(traced, new Encoder());
            } else {
                if (mailbox.size() == MAILBOX_MESSAGES) mailbox.remove(0);
                mailbox.add(new Instance.Received(from, traced.message()));
                String sender = instance.computerOf(from);
                if (process.meddler.loses(sender, traced.message().getClass().getSimpleName())) return;
            }
            deliver(from, traced.message());
        }

        private void deliver(long from, M message) {
            checker.view.receiving = true;
            core.receive(from, message);
            checker.view.receiving = false;
        }

        @Override
        public void requestRead(long id) {
            checker.requestsRead(id);
            core.requestRead(id);
        }

        @Override
        public void learned(long slot, Value value) {
            checker.learns(slot, value);
            core.learned(slot, value);
            instance.rules.followsPrefix(checker.view);
        }

        @Override
        public void propose(Batch batch) {
            core.propose(batch);
        }

        @Override
        public void propose(Batch batch, Buckets footprint) {
            core.propose(batch, footprint);
        }

        @Override
        public void wake() {
            core.wake();
        }

        @Override
        @SuppressWarnings("unchecked") // an epoch has one protocol
        public void flush() {
            core.flush();
            List<Integer> stragglers = process.meddler.stragglers(mailbox.size(), checker.steps++);
            for (int index : stragglers)
                deliver(mailbox.get(index).from(), (M) mailbox.get(index).message());
            if (!stragglers.isEmpty()) core.flush();
        }

        @Override
        public void reachabilityChanged(long member) {
            core.reachabilityChanged(member);
        }

        @Override
        public long settledLeader() {
            return core.settledLeader();
        }

        @Override
        public long leader() {
            return core.leader();
        }

        @Override
        public void transferLeadership(long target) {
            core.transferLeadership(target);
        }

        @Override
        public boolean changeVoters(List<Long> from, List<Long> to) {
            return core.changeVoters(from, to);
        }
    }
}

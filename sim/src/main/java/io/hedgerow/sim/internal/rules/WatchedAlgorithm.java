package io.hedgerow.sim.internal.rules;

import io.hedgerow.api.Protocol;
import io.hedgerow.internal.consensus.Agreed;
import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.InEpoch;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.nio.ByteBuffer;
import java.util.List;

/** A protocol whose messages are shown to the referee at the instant when they leave, and not when they are made. */
record WatchedAlgorithm<M, A extends Agreed>(Algorithm<M, A> algorithm, Protocol protocol, WatchedProcess process)
        implements Algorithm<Letter<M>, A> {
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
    public Core<Letter<M>> start(A agreed, Host<Letter<M>> host) {
        Instance instance = process.referee.instance((InEpoch) host, protocol, agreed);
        Seat seat = new Seat(instance.admit(process, host), host, agreed);
        seat.announce(Moment.CORE_STARTED);
        Core<M> core = algorithm.start(agreed, new WatchedHost<>(seat, host));
        instance.rules.followsPrefix(seat);
        return new WatchedCore(seat, core);
    }

    @Override
    public void write(Letter<M> letter, Encoder out) {
        int start = out.size();
        algorithm.write(letter.message(), out);
        Seat sender = letter.sender();
        if (sender != null) sender.sends(letter, new Decoder(ByteBuffer.wrap(out.array(), start, out.size() - start)));
    }

    @Override
    public Letter<M> read(Decoder in) {
        return new Letter<>(algorithm.read(in), null, Host.NOBODY, null);
    }

    private final class WatchedCore implements Core<Letter<M>> {
        private final Seat seat;
        private final Core<M> core;
        private final List<Instance.Received> mailbox;

        WatchedCore(Seat seat, Core<M> core) {
            this.seat = seat;
            this.core = core;
            mailbox = seat.memory.instance.mailboxOf(seat.self);
        }

        @Override
        public void receive(long from, Letter<M> letter) {
            // A core's message to itself never reaches the wire, and yet is how its own vote comes to count.
            if (letter.sender() != null) {
                write(letter, new Encoder());
            } else {
                if (mailbox.size() == MAILBOX_MESSAGES) mailbox.remove(0);
                mailbox.add(new Instance.Received(from, letter.message()));
                String sender = seat.memory.instance.computerOf(from);
                if (process.meddler.loses(sender, letter.message().getClass().getSimpleName())) return;
            }
            deliver(from, letter.message());
        }

        private void deliver(long from, M message) {
            seat.receiving = true;
            core.receive(from, message);
            seat.receiving = false;
        }

        @Override
        public void requestRead(long id) {
            seat.requestsRead(id);
            core.requestRead(id);
        }

        @Override
        public void learned(long slot, Value value) {
            seat.learns(slot, value);
            core.learned(slot, value);
            seat.memory.instance.rules.followsPrefix(seat);
        }

        @Override
        public void propose(Batch batch) {
            core.propose(batch);
        }

        @Override
        public void wake() {
            core.wake();
        }

        @Override
        @SuppressWarnings("unchecked") // an epoch has one protocol
        public void flush() {
            core.flush();
            List<Integer> stragglers = process.meddler.stragglers(mailbox.size(), seat.steps++);
            for (int index : stragglers)
                deliver(mailbox.get(index).from(), (M) mailbox.get(index).message());
            if (!stragglers.isEmpty()) core.flush();
        }

        @Override
        public void reachabilityChanged(long member) {
            core.reachabilityChanged(member);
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

package io.hedgerow.internal.client;

import io.hedgerow.api.Member;
import io.hedgerow.internal.client.protocol.Answer;
import io.hedgerow.internal.client.protocol.Greeting;
import io.hedgerow.internal.client.protocol.Op;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.shared.Listeners;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.spi.Transport;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The route of a remote client's calls to the one member that it is talking to. It belongs to the loop. */
final class MainRoute implements Call.Route, Uplink.Listener {
    final Listeners<List<Member>> memberListeners;
    private final Loop loop;
    private final Uplink uplink;
    private final Attempts attempts;

    MainRoute(ClientSettings settings, CallTracker tracker, Transport transport) {
        loop = tracker.loop();
        uplink = new Uplink(settings, loop, transport, this);
        attempts = new Attempts(uplink, tracker);
        memberListeners = new Listeners<>(tracker.callbacks(), () -> greeting().members());
    }

    void start() {
        loop.schedule(CallTracker.TICK_NANOS, this::start);
        uplink.tick(
                attempts.sent().stream().findFirst().map(call -> call.number).orElse(0L));
    }

    void close() {
        uplink.close();
    }

    /** The last that was heard from a member of the cluster. For any thread. */
    Greeting greeting() {
        return uplink.greeting();
    }

    /** The client port of a member, if the client has been told of it and may use it. */
    @Nullable
    String addressOf(String member) {
        return uplink.addressOf(member);
    }

    @Override
    public Call.Carrier carrierFor(Op op) {
        return attempts;
    }

    @Override
    public void avoid(Call.Carrier carrier, String why) {
        uplink.tryAnother(why);
    }

    @Override
    public void heardNothingNew() {
        if (uplink.isConnected() && greeting().isCutOff()) uplink.tryAnother("it reaches no majority");
    }

    @Override
    public String timedOut(Call call) {
        return uplink.isConnected() && !call.setback.isEmpty() ? call.setback : uplink.describe();
    }

    @Override
    public int choices() {
        return uplink.choices();
    }

    @Override
    public void connected() {
        attempts.pumpSoon();
    }

    @Override
    public void membersChanged() {
        memberListeners.changed();
    }

    @Override
    public void reply(long number, Answer answer, Decoder in) {
        attempts.answered(number, answer, in);
    }

    @Override
    public void disconnected(String why) {
        for (Call call : List.copyOf(attempts.sent())) attempts.giveUp(call, why);
    }
}

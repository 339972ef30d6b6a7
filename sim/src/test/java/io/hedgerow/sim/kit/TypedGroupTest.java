package io.hedgerow.sim.kit;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.StateMachine;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.kit.Reminders.Forget;
import io.hedgerow.sim.kit.Reminders.Rang;
import io.hedgerow.sim.kit.Reminders.Remind;
import io.hedgerow.sim.kit.Reminders.When;
import io.hedgerow.typed.Answer;
import io.hedgerow.typed.Command;
import io.hedgerow.typed.Context;
import io.hedgerow.typed.MachineType;
import io.hedgerow.typed.TypedGroup;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Typed handles on members and on a remote client. */
class TypedGroupTest {
    private static final String GROUP = "reminders";

    private boolean cIsOld;
    private final SimulatedCluster cluster = SimulatedCluster.withSeed(1)
            .stateMachine(
                    GROUP,
                    (member, group) -> cIsOld && member.name().equals("c") ? atVersionOne() : Reminders.TYPE.get())
            .group(GROUP, GroupOptions.of(GROUP))
            .build()
            .serveClients();

    @Test
    void commandsQueriesAndEventsAreRecords() {
        cluster.startAll().member("a").group(GROUP);
        Group remote = cluster.await(cluster.newClient("user", cluster.members(), ofSeconds(10))
                .client()
                .group(GROUP));
        TypedGroup<Reminders> typed = Reminders.TYPE.on(remote);
        List<Rang> heard = new ArrayList<>();
        typed.subscribe(1, Rang.class, published -> heard.add(published.event()));
        String due = cluster.await(typed.submitOnce("k", new Remind("tea", 1000)));
        assertThat(cluster.await(open("b").submitOnce("k", new Remind("tea", 1000))))
                .isEqualTo(due);
        Answer<String> seen = cluster.await(open("c").query(new When("tea"), Consistency.LINEARIZABLE));
        assertThat(seen).isEqualTo(new Answer<>(due, 3));
        cluster.runFor(ofSeconds(2));
        assertThat(heard).extracting(Rang::id).containsExactly("tea");
    }

    @Test
    void aNewKindWaitsForTheLastMemberAndFailsAsTheGroupsOwnCallsDo() {
        cIsOld = true;
        cluster.startAll();
        CompletableFuture<Throwable> failure =
                open("a").submit(new Forget("tea")).handle((reply, thrown) -> thrown);
        assertThat(cluster.await(failure))
                .isInstanceOf(RejectedException.class)
                .hasMessageContaining("needs version 2");
        cIsOld = false;
        cluster.member("c").stop().start();
        cluster.runFor(ofSeconds(1));
        assertThat(cluster.await(open("a").submit(new Forget("tea")))).isEqualTo("unknown");
    }

    @Test
    void bytesThatAreNoCommandChangeNothingAndHaltNothing() {
        cIsOld = true;
        Group raw = cluster.startAll().member("a").group(GROUP);
        cluster.await(open("a").submit(new Remind("tea", 100_000)));
        List<byte[]> strays = List.of(
                new byte[0],
                new byte[] {-1, 'x'},
                Reminders.TYPE.encode(new When("tea")),
                Reminders.TYPE.encode(new Forget("tea")));
        for (byte[] stray : strays)
            assertThat(cluster.await(raw.submit(stray)).reply()).containsExactly(1);
        assertThat(cluster.await(open("b").query(new When("tea")))).isNotEqualTo("null");
        assertThatThrownBy(() -> cluster.await(raw.query(new byte[] {1, 'x'})))
                .isInstanceOfSatisfying(
                        RejectedException.class,
                        refusal -> assertThat(refusal.reason()).isEqualTo(Reason.QUERY_FAILED));
    }

    @Test
    void aRecordThatTheMachineDoesNotListIsRefusedBeforeItIsSent() {
        record Stranger() implements Command<Reminders, String> {
            @Override
            public String apply(Reminders state, Context<Reminders> context) {
                return "";
            }
        }
        cluster.startAll();
        assertThatThrownBy(() -> open("a").submit(new Stranger())).hasMessageContaining("list it in MachineType.of");
    }

    @Test
    void twoKindsOfOneNameAreRefused() {
        record Remind() implements Command<Reminders, String> {
            @Override
            public String apply(Reminders state, Context<Reminders> context) {
                return "";
            }
        }
        assertThatThrownBy(
                        () -> MachineType.of(Reminders.class, Reminders::new, new Reminders.TextCodec(), Remind.class))
                .hasMessageContaining("@StoredAs");
    }

    private TypedGroup<Reminders> open(String member) {
        return Reminders.TYPE.on(cluster.member(member).group(GROUP));
    }

    private static StateMachine atVersionOne() {
        StateMachine machine = Reminders.TYPE.get();
        return (StateMachine) Proxy.newProxyInstance(
                StateMachine.class.getClassLoader(),
                new Class<?>[] {StateMachine.class},
                (proxy, method, arguments) ->
                        method.getName().equals("version") ? 1 : invoke(method, machine, arguments));
    }

    private static Object invoke(Method method, StateMachine machine, Object[] arguments) throws Throwable {
        try {
            return method.invoke(machine, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}

package io.hedgerow.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BankTest {
    private ThreeMembers members;
    private Bank bank;

    @BeforeEach
    void open(@TempDir Path data) throws IOException {
        members = new ThreeMembers(data, member -> member.stateMachine(Bank.MACHINE, Ledger::new));
        bank = new Bank(
                ThreeMembers.NAMES.stream().map(members.clientPorts::get).toArray(String[]::new));
        bank.open("checking", 1_000).join();
        bank.open("savings", 0).join();
    }

    @AfterEach
    void close() {
        bank.close();
        members.close();
    }

    @Test
    void eachTransferMovesItsMoneyOnceThoughTheClientsMemberStops() {
        List<CompletableFuture<Void>> transfers = new ArrayList<>();
        for (int sent = 0; sent < 400; sent++) {
            transfers.add(bank.transfer("checking", "savings", 1));
            if (sent == 200) members.node("a").close();
        }
        transfers.forEach(CompletableFuture::join);

        assertThat(bank.balance("checking").join()).hasValue(600);
        assertThat(bank.balance("savings").join()).hasValue(400);
    }

    @Test
    void balancesComeBackFromASnapshotAndTheLogAfterIt() throws IOException {
        bank.transfer("checking", "savings", 300).join();
        for (String name : ThreeMembers.NAMES)
            members.node(name).group("bank").join().snapshot().join();
        bank.transfer("savings", "checking", 50).join();

        members.close();
        for (String name : ThreeMembers.NAMES) members.start(name);

        assertThat(bank.balance("savings").join()).hasValue(250);
    }

    @Test
    void aRefusalSaysWhyAndChangesNothing() {
        assertThatThrownBy(bank.transfer("savings", "checking", 1)::join).hasRootCauseMessage("savings has too little");
        assertThatThrownBy(bank.transfer("checking", "savings", -1)::join).hasRootCauseMessage("not a command");

        assertThat(bank.balance("checking").join()).hasValue(1_000);
        assertThat(bank.balance("nobody").join()).isEmpty();
    }
}

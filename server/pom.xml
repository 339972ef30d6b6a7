<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.hedgerow</groupId>
    <artifactId>hedgerow-parent</artifactId>
    <version>2.0.0</version>
  </parent>
  <artifactId>hedgerow-server</artifactId>
  <description>etcd's v3 API, served from the key-value store.</description>

  <dependencies>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-kv</artifactId></dependency>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-rocksdb</artifactId></dependency>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-micrometer</artifactId></dependency>
    <dependency><groupId>io.micrometer</groupId><artifactId>micrometer-registry-prometheus</artifactId></dependency>
    <!-- The release of Prometheus's client that Micrometer's registry brings. -->
    <dependency><groupId>io.prometheus</groupId><artifactId>prometheus-metrics-instrumentation-jvm</artifactId><version>1.10.0</version></dependency>
    <dependency><groupId>io.prometheus</groupId><artifactId>prometheus-metrics-exposition-textformats</artifactId><version>1.10.0</version></dependency>
    <dependency><groupId>io.netty</groupId><artifactId>netty-codec-http2</artifactId></dependency>
    <dependency><groupId>io.netty</groupId><artifactId>netty-transport-classes-epoll</artifactId></dependency>
    <dependency><groupId>com.google.protobuf</groupId><artifactId>protobuf-java</artifactId></dependency>
    <dependency><groupId>com.google.protobuf</groupId><artifactId>protobuf-java-util</artifactId></dependency>
    <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-databind</artifactId></dependency>
    <dependency><groupId>at.favre.lib</groupId><artifactId>bcrypt</artifactId><version>0.10.2</version></dependency>
    <dependency><groupId>org.bitbucket.b_c</groupId><artifactId>jose4j</artifactId><version>0.9.7</version></dependency>
    <dependency><groupId>org.yaml</groupId><artifactId>snakeyaml</artifactId><version>2.5</version></dependency>
    <dependency><groupId>io.grpc</groupId><artifactId>grpc-netty</artifactId><scope>test</scope></dependency>
    <dependency><groupId>io.grpc</groupId><artifactId>grpc-protobuf</artifactId><scope>test</scope></dependency>
    <dependency><groupId>io.grpc</groupId><artifactId>grpc-stub</artifactId><scope>test</scope></dependency>
    <dependency><groupId>io.netty</groupId><artifactId>netty-pkitesting</artifactId><scope>test</scope></dependency>
    <dependency><groupId>io.etcd</groupId><artifactId>jetcd-core</artifactId><version>0.8.7</version><scope>test</scope></dependency>
    <dependency><groupId>org.awaitility</groupId><artifactId>awaitility</artifactId><scope>test</scope></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><scope>test</scope></dependency>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-testing</artifactId><scope>test</scope></dependency>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-sim</artifactId><scope>test</scope></dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId><artifactId>jazzer-junit</artifactId><version>0.30.0</version><scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>io.github.ascopes</groupId>
        <artifactId>protobuf-maven-plugin</artifactId>
        <version>3.10.3</version>
        <configuration>
          <protocVersion>${protobuf.version}</protocVersion>
          <ignoreProjectDependencies>true</ignoreProjectDependencies>
        </configuration>
        <executions>
          <execution><goals><goal>generate</goal></goals></execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Coverage-guided fuzzing, which .ci/fuzz runs. -->
    <profile>
      <id>fuzz</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <argLine>-XX:+UseSerialGC -Xmx256m -XX:-OmitStackTraceInFastThrow</argLine>
              <forkedProcessTimeoutInSeconds>0</forkedProcessTimeoutInSeconds>
              <workingDirectory>${project.build.directory}/fuzz</workingDirectory>
              <environmentVariables><JAZZER_FUZZ>1</JAZZER_FUZZ></environmentVariables>
              <systemPropertyVariables>
                <!-- Jazzer applies the timeout to each input; JUnit would apply it to the whole run. -->
                <junit.jupiter.execution.timeout.mode>disabled</junit.jupiter.execution.timeout.mode>
                <jazzer.instrument>io.hedgerow.internal.**,io.hedgerow.kv.**,io.hedgerow.server.**,com.google.protobuf.util.**</jazzer.instrument>
              </systemPropertyVariables>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>

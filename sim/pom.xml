<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.hedgerow</groupId>
    <artifactId>hedgerow-parent</artifactId>
    <version>2.0.0</version>
  </parent>
  <artifactId>hedgerow-sim</artifactId>
  <description>The deterministic simulator and its checkers.</description>

  <properties>
    <internal>false</internal>
  </properties>

  <dependencies>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-core</artifactId></dependency>
    <!-- For the contract tests that users extend. -->
    <dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter-api</artifactId><optional>true</optional></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><scope>test</scope></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <!-- These tests end before the optimizing compiler has paid for itself. -->
        <configuration><argLine>-XX:+UseSerialGC -Xmx2g -XX:TieredStopAtLevel=1</argLine></configuration>
      </plugin>
    </plugins>
  </build>
</project>

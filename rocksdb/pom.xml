<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.hedgerow</groupId>
    <artifactId>hedgerow-parent</artifactId>
    <version>2.0.0</version>
  </parent>
  <artifactId>hedgerow-rocksdb</artifactId>
  <description>State machines and a key-value store that keep their state in RocksDB.</description>

  <properties>
    <internal>false</internal>
  </properties>

  <dependencies>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-core</artifactId></dependency>
    <!-- Members exchange RocksDB's files, so a newer version must write what the previous release can read. -->
    <dependency><groupId>org.rocksdb</groupId><artifactId>rocksdbjni</artifactId><version>11.8.1</version></dependency>
    <!-- Only RocksEngine needs it. -->
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-kv</artifactId><optional>true</optional></dependency>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-sim</artifactId><scope>test</scope></dependency>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-testing</artifactId><scope>test</scope></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <!-- RocksDB is an automatic module, and so this is one too. -->
        <configuration>
          <archive><manifestEntries><Automatic-Module-Name>io.hedgerow.rocksdb</Automatic-Module-Name></manifestEntries></archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>

<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.hedgerow</groupId>
    <artifactId>hedgerow-parent</artifactId>
    <version>2.0.0</version>
  </parent>
  <artifactId>hedgerow-micrometer</artifactId>
  <description>Reports a node's measurements to Micrometer.</description>

  <properties>
    <internal>false</internal>
  </properties>

  <dependencies>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-core</artifactId></dependency>
    <dependency><groupId>io.micrometer</groupId><artifactId>micrometer-core</artifactId></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <!-- Micrometer is an automatic module, and so this is one too. -->
        <configuration>
          <archive><manifestEntries><Automatic-Module-Name>io.hedgerow.micrometer</Automatic-Module-Name></manifestEntries></archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>

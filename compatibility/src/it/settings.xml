<?xml version="1.0" encoding="UTF-8"?>
<!-- Takes what is not Hedgerow's from the outer build's repository, instead of downloading it again. -->
<settings>
  <profiles>
    <profile>
      <id>outer</id>
      <activation><activeByDefault>true</activeByDefault></activation>
      <repositories>
        <repository><id>outer</id><url>@localRepositoryUrl@</url><releases><checksumPolicy>ignore</checksumPolicy></releases></repository>
      </repositories>
      <pluginRepositories>
        <pluginRepository><id>outer</id><url>@localRepositoryUrl@</url><releases><checksumPolicy>ignore</checksumPolicy></releases></pluginRepository>
      </pluginRepositories>
    </profile>
  </profiles>
</settings>

#!/bin/sh
# Builds the C# client, runs its tests and checks its format. "./bootstrap csharp" supplies dotnet and $WAYSTONE.
# With $OnMono set to true, the tests run on Mono. With arguments, only those run whose names contain one of them.
set -eu
cd "$(dirname "$0")/../.."

# Nothing is sent, nothing is written outside .build, and no build server stays behind.
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_NOLOGO=1
export DOTNET_GENERATE_ASPNET_CERTIFICATE=false DOTNET_ADD_GLOBAL_TOOLS_TO_PATH=false DOTNET_LTTNG=0
export DOTNET_CLI_HOME="$PWD/.build/csharp" ArtifactsPath="$PWD/.build/csharp" NuGetAudit=false
export DOTNET_CLI_USE_MSBUILD_SERVER=0 MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false
export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 # The SDK then needs no ICU.

solution=tests/csharp/Waystone.sln runtime=dotnet
[ "${OnMono:-}" != true ] || runtime=mono ArtifactsPath=$ArtifactsPath-mono
dotnet build "$solution" --configuration Release --verbosity quiet -maxCpuCount:1
[ $# != 0 ] || dotnet format "$solution" --no-restore --verify-no-changes
"$runtime" "$ArtifactsPath/bin/Waystone.Tests/release/Waystone.Tests.dll" "$@"

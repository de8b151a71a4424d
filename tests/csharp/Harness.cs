#nullable enable
using System;
using System.Diagnostics;

namespace Waystone.Tests
{
    /// <summary>The Python harness, with its private PostgreSQL, as tests/browser/stage.py lends it.</summary>
    internal sealed class Harness : IDisposable
    {
        private Process? _python;

        public JsonValue Call(JsonValue target, string method, JsonArray arguments, JsonValue? keywords = null)
        {
            var program = Environment.GetEnvironmentVariable("PYTHON") ?? "python3";
            _python ??= Process.Start(new ProcessStartInfo(program, "-B tests/browser/stage.py")
            {
                UseShellExecute = false,
                RedirectStandardInput = true,
                RedirectStandardOutput = true,
            })!;
            _python.StandardInput.WriteLine(
                new JsonArray { target["number"].AsInt(), method, arguments, keywords ?? new JsonObject() });
            var answer =
                JsonValue.Parse(_python.StandardOutput.ReadLine() ?? throw new Exception("the harness has ended"));
            return answer["error"].IsNull ? answer["result"] : throw new Exception(answer["error"].AsString());
        }

        public void Dispose()
        {
            _python?.StandardInput.Close();
            _python?.WaitForExit();
        }
    }
}

#nullable enable
using System;
using System.Collections.Concurrent;
using System.Diagnostics;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Threading;

namespace Waystone.Tests
{
    /// <summary>
    /// Runs the public static methods of the classes named *Tests, from the top of the source tree. An argument picks
    /// those whose names contain it. The SDK ships no test framework, and the build downloads nothing.
    /// </summary>
    internal static class Program
    {
        /// <summary>Tests mostly wait. Each worker is one game's thread, and has its own PostgreSQL.</summary>
        private const int Workers = 3;

        private static int Main(string[] arguments)
        {
            // A player's language must not reach the wire.
            var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
            (culture.NumberFormat.NumberDecimalSeparator, culture.NumberFormat.NegativeSign) = (",", "\u2212");
            CultureInfo.DefaultThreadCurrentCulture = culture;

            var runs = (
                from type in typeof(Program).Assembly.GetTypes()
                where type.Name.EndsWith("Tests", StringComparison.Ordinal)
                from test in type.GetMethods(BindingFlags.Public | BindingFlags.Static)
                from transport in test.GetParameters().Length == 2
                    ? new Transport?[] { Transport.Socket, Transport.Poll }
                    : new Transport?[] { null }
                let name = $"{type.Name}.{test.Name} {transport}".Trim()
                where arguments.Length == 0 || arguments.Any(name.Contains)
                select (name, test, transport)).ToList();
            var waiting = new ConcurrentQueue<(string Name, MethodInfo Test, Transport? Transport)>(runs);
            var passed = 0;
            var workers = Enumerable.Range(0, Workers).Select(_ => new Thread(() =>
            {
                using var harness = new Harness();
                while (waiting.TryDequeue(out var run))
                {
                    if (Passes(harness, run.Name, run.Test, run.Transport)) Interlocked.Increment(ref passed);
                }
            })).ToList();
            workers.ForEach(worker => worker.Start());
            workers.ForEach(worker => worker.Join());
            Console.WriteLine($"{passed} passed, {runs.Count - passed} failed");
            return passed > 0 && passed == runs.Count ? 0 : 1;
        }

        /// <summary>A test may take a Stage, and then also a Transport, in which case it runs with each.</summary>
        private static bool Passes(Harness harness, string name, MethodInfo test, Transport? transport)
        {
            var watch = Stopwatch.StartNew();
            try
            {
                using (var stage = new Stage(harness, transport))
                {
                    test.Invoke(null, new object?[] { stage, transport }.Take(test.GetParameters().Length).ToArray());
                }
                Console.WriteLine($"ok {name} ({watch.ElapsedMilliseconds} ms)");
                return true;
            }
            catch (Exception error)
            {
                Console.WriteLine($"FAILED {name}\n{(error as TargetInvocationException)?.InnerException ?? error}");
                return false;
            }
        }
    }
}

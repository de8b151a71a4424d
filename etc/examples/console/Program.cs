// Joins as a guest, says hello, walks three tiles east and leaves: dotnet run -- http://127.0.0.1:8080
using System;
using System.Threading;
using System.Threading.Tasks;
using Waystone;

var url = args.Length > 0 ? args[0] : "http://127.0.0.1:8080";
try
{
    using var client = new WaystoneClient(url, new ClientOptions { Login = () => Login.AsGuestAsync(url, "Walker") });
    client.View.BodyEntered += body =>
        Console.WriteLine($"{body.DisplayName} is at {body.WorldTileX},{body.WorldTileY}");
    client.View.ChatReceived += line => Console.WriteLine($"{line.DisplayName} says: {line.Text}");

    // An engine has this loop already. Play resumes within Update, so all of the game is on this thread.
    var game = Play(client);
    while (!game.IsCompleted)
    {
        client.Update();
        Thread.Sleep(16);
    }
    await game;
    return 0;
}
catch (Exception error) when (error is WaystoneException or ArgumentException)
{
    Console.Error.WriteLine(error.Message);
    return 1;
}

static async Task Play(WaystoneClient client)
{
    await client.ConnectAsync();
    await client.SayAsync("hello");

    var walk = new TaskCompletionSource();
    client.StatusChanged += status =>
    {
        if (status == ConnectionStatus.Closed) walk.TrySetException(client.Error!);
    };
    client.View.Stepped += step =>
    {
        Console.WriteLine($"{step.Status} {step.WorldTileX},{step.WorldTileY}");
        if (step.EndsWalk) walk.TrySetResult();
    };
    var me = client.View.Me!;
    var answer = await client.WalkToAsync(me.WorldTileX + 3, me.WorldTileY, nearest: true);
    if (answer.Payload["movement_status"].AsString() == "started") await walk.Task;
}

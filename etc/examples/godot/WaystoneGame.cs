// For Godot 4 with .NET. Attach it to a Node2D, and walk with a click or the arrow keys.
#nullable enable
using Godot;
using Waystone;

public partial class WaystoneGame : Node2D
{
    private const float TilePx = 16;

    private WaystoneClient _client = null!;
    private (int Dx, int Dy) _held;

    [Export] public string Url { get; set; } = "http://127.0.0.1:8080";

    public override void _EnterTree()
    {
        _client = new WaystoneClient(Url, new ClientOptions { Login = () => Login.AsGuestAsync(Url, "Godot") });
        _client.StatusChanged += status => GD.Print($"{status} {_client.Error?.Message}");
        _client.View.ChatReceived += line => GD.Print($"{line.DisplayName}: {line.Text}");
        _client.ConnectAsync();
    }

    public override void _ExitTree() => _client.Dispose();

    public override void _Process(double delta)
    {
        _client.Update();
        var direction = (Axis(Key.Left, Key.Right), Axis(Key.Up, Key.Down));
        if (direction != _held)
        {
            _held = direction;
            _client.SteerAsync(_held.Dx, _held.Dy);
        }
        if (_client.View.Me is { } me) Position = GetViewportRect().Size / 2 - PixelOf(me);
        QueueRedraw();
    }

    public override void _UnhandledInput(InputEvent @event)
    {
        if (@event is not InputEventMouseButton { Pressed: true, ButtonIndex: MouseButton.Left }) return;
        var tile = GetLocalMousePosition() / TilePx;
        _client.WalkToAsync(Mathf.FloorToInt(tile.X), Mathf.FloorToInt(tile.Y), nearest: true);
    }

    public override void _Draw()
    {
        if (_client.View is not { World: { } world, Me: { } me }) return;
        for (var y = me.WorldTileY - 20; y <= me.WorldTileY + 20; y++)
        {
            for (var x = me.WorldTileX - 20; x <= me.WorldTileX + 20; x++)
            {
                if (world.IsSolid(x, y) == true)
                {
                    DrawRect(new Rect2(x * TilePx, y * TilePx, TilePx, TilePx), Colors.Black);
                }
            }
        }
        foreach (var npc in _client.View.Npcs) DrawCircle(PixelOf(npc), TilePx / 2, Colors.Orange);
        foreach (var character in _client.View.Characters) DrawCircle(PixelOf(character), TilePx / 2, Colors.White);
    }

    private static int Axis(Key less, Key more) =>
        (Input.IsKeyPressed(more) ? 1 : 0) - (Input.IsKeyPressed(less) ? 1 : 0);

    private Vector2 PixelOf(Body body)
    {
        var pose = _client.PoseOf(body);
        return new Vector2((float)pose.X * TilePx, (float)pose.Y * TilePx);
    }
}

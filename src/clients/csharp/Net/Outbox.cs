#nullable enable
using System;
using System.Collections.Generic;

namespace Waystone
{
    /// <summary>Gets either a message's answer or its error.</summary>
    internal delegate void Settled(ServerMessage? answer, WaystoneException? error);

    internal sealed class PendingMessage
    {
        public long? Sequence;
        public Transport? InFlightOn;
        public Settled? Settled;

        /// <summary>An earlier try's outcome is unknown.</summary>
        public bool MayBeApplied;

        /// <summary>A socket refused a message without saying which, and it may have been this one.</summary>
        public bool NeedsHttp;

        public PendingMessage(string type, JsonValue payload) => (Type, Payload) = (type, payload);

        public string Type { get; }
        public JsonValue Payload { get; set; }
        public bool IsMovement => Type is "movement_intent" or "movement_input" or "stop" or "follow";
        public bool WalksToTarget => Type == "action" && !Payload["target"].IsNull;

        public JsonValue ToJson(long sequence) =>
            new JsonObject { ["type"] = Type, ["sequence"] = sequence, ["payload"] = Payload };
    }

    /// <summary>
    /// Messages that have no answer yet. Each keeps its sequence through retries, so none is applied twice.
    /// </summary>
    internal sealed class Outbox
    {
        public const int Limit = 256;

        private PendingMessage? _newestMovement;

        public List<PendingMessage> Unanswered { get; } = new();
        public long LastSequence { get; set; }
        public PendingMessage? Next => Unanswered.Find(pending => pending.InFlightOn == null);

        /// <summary>Returns the error if the message cannot be sent.</summary>
        public WaystoneException? Add(PendingMessage pending)
        {
            if (MessageLimits.Check(pending.ToJson(LastSequence + Unanswered.Count + 1)) is { } error) return error;
            pending.Payload = JsonValue.Parse(pending.Payload.ToString()); // The game may reuse its object.
            // Only the newest of the movement messages that are still waiting matters.
            if (pending.IsMovement && Unanswered.Count > 0 &&
                Unanswered[^1] is { IsMovement: true, InFlightOn: null } stale)
            {
                pending.Settled = stale.Settled + pending.Settled;
                Unanswered.Remove(stale);
            }
            if (Unanswered.Count >= Limit)
            {
                return new WaystoneException("outbox_full",
                    $"cannot send {pending.Type}: {Limit} messages are unanswered");
            }
            Unanswered.Add(pending);
            if (pending.IsMovement) _newestMovement = pending;
            return null;
        }

        /// <summary>Numbers a message, marks it as sent, and returns its text.</summary>
        public string Take(PendingMessage pending, Transport transport)
        {
            pending.InFlightOn = transport;
            return pending.ToJson(pending.Sequence ??= ++LastSequence).ToString();
        }

        public void Answer(PendingMessage pending, ServerMessage answer)
        {
            pending.InFlightOn = null;
            if (answer.Type == "duplicate" && !pending.MayBeApplied &&
                (!pending.IsMovement || pending == _newestMovement))
            {
                // Another holder of the token, or a later message of ours, used the number.
                LastSequence = Math.Max(LastSequence, answer.Payload["last_sequence"].AsLong());
                pending.Sequence = null;
            }
            else if (Unanswered.Remove(pending)) pending.Settled?.Invoke(answer, null);
        }

        /// <summary>Returns true if the message is to be tried again.</summary>
        public bool Fail(PendingMessage pending, WaystoneException error)
        {
            pending.InFlightOn = null;
            if (error.IsTransient || error.Code == "token_expired")
            {
                pending.MayBeApplied |= error.Code != "rate_limited";
                return true;
            }
            if (Unanswered.Remove(pending)) pending.Settled?.Invoke(null, error);
            return false;
        }

        public void FailAll(WaystoneException error)
        {
            foreach (var pending in Unanswered) pending.Settled?.Invoke(null, error);
            Unanswered.Clear();
        }
    }
}

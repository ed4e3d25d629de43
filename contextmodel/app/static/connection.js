// Notices a lost kernel, which would otherwise leave a page that only looks alive.

const BEAT_MS = 1000;
const SILENCE_MS = 3000;

class Connection {
  // Only a page of its own sends beats: in a notebook they would keep the kernel looking busy.
  constructor(model, beats, send, onTick) {
    this.unanswered = 0;
    this.timer = setInterval(() => {
      const { kernel } = model.widget_manager;
      if (["dead", "restarting", "autorestarting"].includes(kernel?.status)) this.gone = true;
      const down = this.gone || kernel === null || (kernel && kernel.connectionStatus !== "connected");
      const silent = this.unanswered * BEAT_MS >= (kernel?.status === "busy" ? 10 : 1) * SILENCE_MS;
      if (beats() && !down) {
        this.unanswered += 1;
        send("beat");
      }
      onTick(Boolean(down || silent));
    }, BEAT_MS);
    model.on("comm_live_update", () => (this.gone = true));
  }

  heard() {
    this.unanswered = 0;
  }

  close() {
    clearInterval(this.timer);
  }
}

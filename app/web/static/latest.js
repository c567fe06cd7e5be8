// A question that is asked again as someone types. One is under way at a time, and only the newest is answered.

export class Latest {
  #work;
  #pause;
  #turn = 0;
  #running = Promise.resolve();

  /** `work(isNewest)` asks and shows the answer. After each wait, it must stop unless `isNewest()`. */
  constructor(work, pauseMs) {
    this.#work = work;
    this.#pause = pauseMs;
  }

  /** Ask once the typing has paused, or `atOnce`. Whatever was asked earlier is out of date from now on. */
  ask({ atOnce = false } = {}) {
    const mine = ++this.#turn;
    const isNewest = () => mine === this.#turn;
    const paused = atOnce || new Promise((wake) => setTimeout(wake, this.#pause));
    this.#running = Promise.allSettled([this.#running, paused]).then(() => isNewest() && this.#work(isNewest));
    return this.#running;
  }
}

import { follow } from "./feed.js";

follow({ news: () => location.reload() });

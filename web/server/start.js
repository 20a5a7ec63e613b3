// Starts the page as the service serves it.

import { startPage } from "../page/page.js";
import { Account } from "./account.js";
import { Api } from "./api.js";

const account = new Account();
await account.resume();
startPage(new Api(account));
